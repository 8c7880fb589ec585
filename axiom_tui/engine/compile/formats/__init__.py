"""Plan files in JSON, YAML and `.axm`."""
