/**
 * Gives the rows of a table their buckets, and packs them as payloads, on either engine. Internal:
 * anything here may change in any release.
 */
package io.gpuscan.arrow.internal.pack;
