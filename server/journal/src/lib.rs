//! Events, and the fold from events to run state. No git and no processes.
