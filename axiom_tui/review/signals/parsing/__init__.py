"""The process that parses files for the signals. The app imports only `protocol` and `paths`."""
