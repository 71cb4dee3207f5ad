"""Large bodies are stored compressed and checked. The hook imports `bodies`, so nothing is imported here."""
