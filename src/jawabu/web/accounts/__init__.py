"""Who gets in: logins, invitations, password resets and API tokens."""
