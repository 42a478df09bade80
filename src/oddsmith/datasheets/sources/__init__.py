"""One module or package a source. Each translates its files into records, and stores nothing."""
