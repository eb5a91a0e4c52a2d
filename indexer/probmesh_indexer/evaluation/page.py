"""A report as one HTML file that loads nothing from elsewhere."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader

from probmesh_indexer.evaluation.plots import plots
from probmesh_indexer.evaluation.report import Report
from probmesh_indexer.evaluation.report_tables import introduction, main_tables, subheading_tables


def page(report: Report) -> str:
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    return templates.get_template("page.html").render(
        introduction=introduction(report),
        models=report.models,
        plots=[(plot.title, b64encode(plot.svg).decode()) for plot in plots(report)],
        tables=main_tables(report) + subheading_tables(report),
    )
