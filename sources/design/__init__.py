"""Design documents, RFCs and ADRs, with their diagrams and the code that they name."""
