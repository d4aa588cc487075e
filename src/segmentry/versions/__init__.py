"""Published versions: manifests, publishing, upkeep and the front page."""
