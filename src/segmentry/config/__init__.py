"""Settings, validated before anything runs."""
