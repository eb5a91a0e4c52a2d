"""What the exports of databases and reference managers have in common, for loading and for listing them."""
