"""Where citations come from: files, folders, standard input and NLM."""
