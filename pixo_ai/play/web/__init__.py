"""What the table's server and a study's share: pages, links, request bodies and refusals."""
