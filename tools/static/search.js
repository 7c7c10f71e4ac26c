// Search fetches each page that it finds to quote from it, which a page opened from disk may not do.
/* global DOCUMENTATION_OPTIONS */
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
