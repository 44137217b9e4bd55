/* The steps that pack a table for a shuffle: give each row a bucket, group the rows, measure the
 * columns, and write them. Java lays the payloads out between the last two. The conventions are
 * those of gpuscan/window.h, and the layouts are in pack/layouts.cu. */
#ifndef GPUSCAN_PACK_H_
#define GPUSCAN_PACK_H_

#include "gpuscan/window.h"

/* The rows of a table by bucket. */
typedef struct {
  int64_t rows;
  int64_t buckets;
  /* The bucket of each row; after gs_group_rows, that of row order[i]. */
  uint64_t* bucket_of;
  int32_t* order;
  /* Where each bucket starts in the order, and then where the last one ends. */
  int64_t* starts;
} gs_grouping;

/* A sort key, and its value at each cut. */
typedef struct {
  gs_column column;
  gs_column bounds;
  int64_t descending;
  int64_t nulls_first;
} gs_cut_key;

/*
 * A cut compares a row's first `depth` keys with row `bound` of the bounds. If they tie, the row
 * lies before the cut when it came from a lower input partition than `origin`.
 */
typedef struct {
  int64_t bound;
  int64_t depth;
  int64_t origin;
} gs_cut;

/* The order is that of Java's Monoid.Addend. */
typedef enum { GS_ADD_NONE, GS_ADD_ONE, GS_ADD_INTEGER, GS_ADD_REAL } gs_addend;

/* What a row adds to a tally, if none of the arguments is NULL. */
typedef struct {
  int64_t addend;
  int64_t argument_count;
  gs_column arguments[GS_ARGUMENTS];
} gs_term;

/* Java's Tallies explains the words of a tally. */
enum { GS_TALLY_TERMS, GS_TALLY_LARGEST, GS_TALLY_DIGITS, GS_TALLY_WORDS = GS_TALLY_DIGITS + 66 };

/*
 * The words that gs_measure_columns writes for a column. Each is kept as an unsigned maximum that
 * starts at zero, so that one atomic operation serves them all. To that end a value or a length has
 * its sign bit flipped, and anything of which the least is wanted is inverted. The numbers of a
 * string column are its lengths.
 */
enum {
  GS_LEAST,
  GS_GREATEST,
  GS_LEAST_HIGH_WORD,
  GS_GREATEST_HIGH_WORD,
  GS_FIRST_STRING, /* the least row whose string is not empty */
  GS_PREFIX,       /* the length of the prefix that all the non-empty strings share */
  GS_MEASURES
};

/* Numbers to write as their excess over a base, low byte first. `places` has an offset in the
 * output for each bucket, or is null if there are no such numbers. */
typedef struct {
  const int64_t* places;
  uint64_t base;
  int64_t width;
} gs_narrowed;

/* Where a column goes: a set bit for each NULL, its values or lengths, and any high words. */
typedef struct {
  gs_column column;
  const int64_t* null_places;
  gs_narrowed numbers;
  gs_narrowed high_words;
} gs_packed_column;

/* Where strings go: the prefix, if any is not empty, and then their tails. */
typedef struct {
  gs_column column;
  const int64_t* places;
  int64_t prefix_bytes;
} gs_packed_text;

/* Writes `bucket_of`, with the hash of Java's RowHash or of Spark's HashPartitioning. */
GS_API gs_status gs_bucket_by_hash(gs_stream* stream, const gs_grouping* host_grouping,
                                   const gs_column* keys, int32_t key_count, int32_t as_spark);

/* Writes `bucket_of`: how many of the ascending cuts, one fewer than the buckets, precede a row. */
GS_API gs_status gs_bucket_by_cuts(gs_stream* stream, const gs_grouping* host_grouping,
                                   const gs_cut_key* keys, const gs_cut* cuts, int32_t origin);

/* Bytes of workspace enough for gs_group_rows and gs_measure_text. */
GS_API gs_status gs_pack_workspace(gs_stream* stream, int64_t rows, int32_t string_count,
                                   int64_t* bytes);

/*
 * Sorts the rows stably by bucket. `bits` is the width of a bucket number. Call it before any of
 * the functions below.
 */
GS_API gs_status gs_group_rows(gs_stream* stream, const gs_grouping* host_grouping, int32_t bits,
                               void* workspace);

/* Writes GS_MEASURES words for each column. They must start as zero. */
GS_API gs_status gs_measure_columns(gs_stream* stream, const gs_column* columns, int32_t count,
                                    int64_t rows, uint64_t* measures);

/*
 * Measures strings by a "size" that holds two sums in one word: their total length in the low 32
 * bits, which it must fit, and how many are not empty in the high 32. `sizes_before` gets the
 * running total of sizes in the grouped order, one column after another: count * rows + 1 words.
 * `sizes` gets the size of each column's strings in each bucket.
 */
GS_API gs_status gs_measure_text(gs_stream* stream, const gs_grouping* host_grouping,
                                 const gs_column* strings, int32_t count, uint64_t* sizes_before,
                                 uint64_t* sizes, void* workspace);

/* Adds each row's hash to its bucket's word. */
GS_API gs_status gs_add_fingerprints(gs_stream* stream, const gs_grouping* host_grouping,
                                     const gs_column* columns, int32_t count, uint64_t* sums);

/* Adds each row's term to its bucket's GS_TALLY_WORDS words. */
GS_API gs_status gs_add_tallies(gs_stream* stream, const gs_grouping* host_grouping,
                                const gs_term* host_term, uint64_t* tallies);

GS_API gs_status gs_write_columns(gs_stream* stream, const gs_grouping* host_grouping,
                                  const gs_packed_column* columns, int32_t count, uint8_t* output);

/* The columns are those that gs_measure_text was given. */
GS_API gs_status gs_write_text(gs_stream* stream, const gs_grouping* host_grouping,
                               const gs_packed_text* strings, int32_t count,
                               const uint64_t* sizes_before, uint8_t* output);

#endif
