# mesh-ingest and mesh-search, with no PyTorch. Build from the repository's root.
FROM python:3.11-slim
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt '/source[triton]' \
    && useradd --create-home probmesh
USER probmesh
WORKDIR /home/probmesh
CMD ["mesh-search", "--help"]
