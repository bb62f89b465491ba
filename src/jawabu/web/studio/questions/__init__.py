"""Writing questions: from articles to SQuAD and open-domain files, as ArabicaQA was made."""
