"""Running text: plain lines, documents and Scripture."""
