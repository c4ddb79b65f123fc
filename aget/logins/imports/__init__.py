"""Where sessions come from. Each source yields a `Found`, and a `Scope` cuts that down to a session."""
