/**
 * Faster forms of the slow expressions that Spark evaluates for each row around a window. Internal:
 * anything here may change.
 */
package io.gpuscan.sql.internal.shortcut;
