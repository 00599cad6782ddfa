"""Many runs of one program, over its params and the machine's config."""
