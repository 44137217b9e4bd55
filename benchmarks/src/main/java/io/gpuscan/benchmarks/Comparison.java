package io.gpuscan.benchmarks;

import java.util.Map;

/**
 * What the contenders made of one query.
 *
 * @param timings the best run of each contender that did not fail
 * @param failures by contender. One whose answer differs has a timing too.
 */
record Comparison(Map<String, Timing> timings, Map<String, Exception> failures) {}
