/** The condition of an as-of join. Internal: anything here may change in any release. */
package io.gpuscan.sql.internal.asof;
