"""Audits: what a blind random sample of frozen labels proves."""
