"""Tests of creative association that no model here is trained on."""
