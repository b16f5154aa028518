"""The pages that an administrator signs in to, one subject a file."""
