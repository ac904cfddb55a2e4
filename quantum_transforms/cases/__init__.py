"""Matrix rows and program files, their readers, and the cases that they make."""
