"""Text that other tools and people read and write: exports, subtitles, tables and UCS names."""
