"""Reports on people's games and studies."""
