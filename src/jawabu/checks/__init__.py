"""The audit's checks: items in, findings out."""

from jawabu.checks.api import check_item, check_items, check_translation
from jawabu.checks.findings import CHECKS, Finding
from jawabu.checks.writing import Writing

__all__ = ["CHECKS", "Finding", "Writing", "check_item", "check_items", "check_translation"]
