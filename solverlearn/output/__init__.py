"""From an outcome to text and files: results, summaries, programs and circuits."""
