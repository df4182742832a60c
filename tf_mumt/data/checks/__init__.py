"""What `mumt check` looks for, and its report."""
