"""Source code as its parser sees it. The parser is loaded on first use."""
