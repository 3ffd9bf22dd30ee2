"""What the scenarios share: the server process, an HTTP client, archive builders, JDKs and workloads."""
