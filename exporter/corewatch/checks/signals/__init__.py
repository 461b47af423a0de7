"""What is measured over a window: each signal as a recording rule, and its Python twin."""
