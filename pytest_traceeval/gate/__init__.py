"""The gate. A suite is opened (state), admitted (start), judged, audited (finish) and stored (approve)."""
