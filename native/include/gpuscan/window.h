/* The steps of a window: widen, sort, gather, find frames, evaluate. All pointers are device
 * pointers unless said otherwise. Structs hold only 64-bit fields, so a caller can fill them as
 * arrays, and each has a GS_LAYOUT in window/layouts.cu. Row counts are from 1 to 2^31 - 1. */
#ifndef GPUSCAN_WINDOW_H_
#define GPUSCAN_WINDOW_H_

#include "gpuscan/runtime.h"

typedef enum {
  GS_INT8,
  GS_INT16,
  GS_INT32,
  GS_INT64,
  GS_INT128,
  GS_FLOAT32,
  GS_FLOAT64,
  GS_BYTES
} gs_column_type;

/* An Arrow array. `validity` may be null. Only GS_BYTES has offsets. */
typedef struct {
  int64_t type;
  void* data;
  uint8_t* validity;
  int64_t* offsets;
} gs_column;

/* Rows of a column, each stored as its excess over a base, low byte first. `values`, `nulls` and
 * `text` are offsets in a block of bytes. `nulls` has a set bit for each NULL, or is negative. */
typedef struct {
  int64_t first_row;
  int64_t rows;
  int64_t nulls;
  int64_t values;
  int64_t width;
  uint64_t base;
  /* 1 for the high word of a GS_INT128, and otherwise 0. */
  int64_t word;
  /* In GS_BYTES the values are lengths, and the strings go to `first_byte`. The text is the prefix
   * of every string that is not empty, and then their tails, end to end. */
  int64_t text;
  int64_t prefix_bytes;
  int64_t first_byte;
} gs_run;

typedef enum { GS_KEY_VALUE, GS_KEY_HIGH_WORD, GS_KEY_VALIDITY } gs_key_part;

/* One part of a sort key: (ordered bits ^ flip) - base, shifted into place. */
typedef struct {
  gs_column column;
  int64_t part;
  uint64_t flip;
  uint64_t base;
  int64_t shift;
} gs_key_field;

/* What lies between a row and the one before it. A new key is a new peer group too. */
enum { GS_EDGE_PEER = 1, GS_EDGE_KEY = 2 };

enum { GS_STATE_WORDS = 16, GS_ARGUMENTS = 4, GS_RESULTS = 4, GS_PARAMETERS = 4 };

/* Where a kernel reports an error: `*slot` ends up holding the first failing row in [from, to). */
typedef struct {
  int64_t from;
  int64_t to;
  int64_t* slot;
} gs_watch;

/*
 * One bound of every frame. If `positions` is null, it is the row's own position plus the offset,
 * clamped to its key.
 */
typedef struct {
  const int64_t* positions;
  int64_t offset;
} gs_side;

/* The frame of each row: from `lower` up to but not `upper`. */
typedef struct {
  const int64_t* key_starts;
  const int64_t* key_ends;
  gs_side lower;
  gs_side upper;
  int64_t rows;
} gs_bounds;

/*
 * A RANGE bound. Its value is in `values`. If there is no such column, it is the order value plus
 * the offset, which is a 128-bit integer, low word first, or the bits of a double.
 *
 * A lower bound's position is the first row that does not sort before its value, and an upper
 * bound's is the first row that sorts after it. As in Spark, a position never passes its cap, and
 * never moves back from one row to the next.
 */
typedef struct {
  gs_column order;
  gs_column values;
  int64_t offset[2];
  int64_t checked;
  int64_t descending;
  int64_t nulls_first;
  int64_t upper;
  const int64_t* key_starts;
  const int64_t* key_ends;
  const int64_t* caps;
  int64_t* positions;
  int64_t rows;
  gs_watch watch;
} gs_search;

typedef enum {
  GS_ROW_NUMBER,
  GS_RANK,
  GS_DENSE_RANK,
  GS_PERCENT_RANK,
  GS_CUME_DIST,
  GS_NTILE
} gs_rank_kind;

/*
 * Only the rows in the watch's range get a result. If `key_rows` is not zero, they are part of one
 * split key, and `rows_before` of its rows come before them. If `ties_to` is not zero, they all lie
 * in one group of ties, which runs from `ties_from` to `ties_to` in the key.
 */
typedef struct {
  int64_t kind;
  /* The number of tiles, or the largest count that does not overflow. */
  int64_t parameter;
  const int64_t* key_starts;
  const int64_t* key_ends;
  const int64_t* peer_starts;
  const int64_t* peer_ends;
  const int64_t* peer_edge_counts;
  int64_t rows_before;
  int64_t key_rows;
  int64_t ties_from;
  int64_t ties_to;
  int64_t groups_before;
  gs_watch watch;
} gs_ranking;

/*
 * Finds the position of each frame's nth row. If the lists of gs_list_values are given, NULLs are
 * skipped. If `offsets` is given, it finds instead the row that many rows back, if the frame has
 * it.
 */
typedef struct {
  gs_bounds bounds;
  int64_t n;
  int64_t from_end;
  const int64_t* value_counts;
  const int64_t* value_positions;
  gs_column offsets;
  /* What to write where there is no such row, and where the offset is NULL. */
  int64_t missing;
  int64_t unknown;
  int64_t* chosen;
} gs_choice;

/*
 * Gathers `rows` rows, starting at row `from`. A row's value is the source's at the row's position.
 * Where the position is NULL or `missing`, it is the fallback's at the row itself, if there is a
 * fallback. Any other negative position gives a NULL.
 */
typedef struct {
  gs_column source;
  gs_column positions;
  gs_column fallback;
  int64_t missing;
  int64_t from;
  int64_t rows;
} gs_picks;

/* The search of an as-of join. `left` and `right` are arrays in device memory, of `keys` columns
 * and then the time. The right rows are sorted by those, with NULL keys first and no NULL time. */
typedef struct {
  const gs_column* left;
  const gs_column* right;
  int64_t keys;
  int64_t left_rows;
  int64_t right_rows;
  int64_t forward;
  int64_t exact;
  int64_t missing;
  int64_t* positions;
} gs_closest;

/*
 * Finds the sorted rows whose rank, or dense rank, is at most the limit. It lists their numbers
 * from `order` in `positions`, and their edges in `kept_edges`. `flags` is scratch space of one
 * byte for each row.
 */
typedef struct {
  const uint8_t* edges;
  const int32_t* order;
  int64_t rows;
  int64_t limit;
  int64_t dense;
  uint8_t* flags;
  int64_t* positions;
  uint8_t* kept_edges;
  int64_t* count;
} gs_winners;

typedef enum { GS_DOWN, GS_UP, GS_CUMULATIVE } gs_rounding;

/* One of the sorted values of each frame, as Holistic.java defines it, and how many there are.
 * `order` lists the rows by value, NULLs last, and `matrix` is from gs_index_ranks. `value_counts`
 * is from gs_list_values, or null if no value is NULL. `fraction` holds the bits of a double. */
typedef struct {
  gs_bounds bounds;
  gs_column values;
  const int32_t* order;
  const int64_t* value_counts;
  const void* matrix;
  int64_t fraction;
  int64_t rounding;
  int64_t descending;
  int64_t* counts;
  gs_column picked;
} gs_quantile;

/* The nearest rows with each row's value, as Links.java defines them. `order` and `edges` are those
 * of a stable sort by value. */
typedef struct {
  gs_column values;
  const int32_t* order;
  const uint8_t* edges;
  int64_t rows;
  int64_t nans_differ;
  int64_t* previous;
  int64_t* next;
} gs_links;

/*
 * Says what the carried `state` is: the rows before a running frame, the rows after a sliding one,
 * or the whole of a constant one.
 */
typedef enum { GS_RUNNING, GS_SLIDING, GS_CONSTANT } gs_fold;

typedef struct {
  int64_t monoid;
  int64_t parameters[GS_PARAMETERS];
  int64_t fold;
  int64_t null_on_overflow;
  int64_t result_count;
  /* Rows outside this range count for nothing. */
  int64_t counted_from;
  int64_t counted_to;
  gs_bounds bounds;
  gs_column arguments[GS_ARGUMENTS];
  gs_column results[GS_RESULTS];
  uint64_t state[GS_STATE_WORDS];
  gs_watch watch;
  int64_t argument_count;
} gs_aggregate;

/* Writes how many words each monoid's state has. Returns how many sizes it wrote. */
GS_API int32_t gs_monoid_words(int64_t* host_sizes, int32_t capacity);

/* Writes the runs' rows, and clears the validity of their NULLs. */
GS_API gs_status gs_widen_column(gs_stream* stream, const uint8_t* packed, const gs_run* runs,
                                 int64_t run_count, const gs_column* host_to);

/* A size of workspace that is enough for every sorting call, from here down to gs_gather_column. */
GS_API gs_status gs_sort_workspace(gs_stream* stream, int64_t rows, int32_t ranks_strings,
                                   int64_t* bytes);

/* Writes ~minimum and maximum of (ordered bits ^ flip) over the rows that have a value. */
GS_API gs_status gs_key_range(gs_stream* stream, const gs_key_field* host_field, int64_t rows,
                              uint64_t* range);
/* ORs a field of row order[i], or of row i if there is no order, into words[i]. */
GS_API gs_status gs_pack_key(gs_stream* stream, const gs_key_field* host_field,
                             const int32_t* order, int64_t rows, uint64_t* words);
GS_API gs_status gs_identity_order(gs_stream* stream, int64_t rows, int32_t* order);
/* Sorts both arrays, stably, by the low bits of the words. */
GS_API gs_status gs_sort_pairs(gs_stream* stream, uint64_t* words, int32_t* order, int64_t rows,
                               int32_t bits, void* workspace);
/* ORs into edges[i] how words[i] differs from words[i - 1]. */
GS_API gs_status gs_mark_edges(gs_stream* stream, const uint64_t* words, int64_t rows,
                               uint64_t partition_mask, uint64_t peer_mask, uint8_t* edges);
/* Gives each string the number of rows that sort before it, in unsigned byte order. */
GS_API gs_status gs_rank_strings(gs_stream* stream, const gs_column* host_column, int64_t rows,
                                 int32_t* ranks, void* workspace);
GS_API gs_status gs_gather_column(gs_stream* stream, const gs_column* host_from,
                                  const gs_column* host_to, const int32_t* order, int64_t rows,
                                  void* workspace);
/* A size of workspace that is enough for each of the next six calls. */
GS_API int64_t gs_scan_workspace(int64_t rows);

/* Writes where each row's run starts and ends. A run starts at every edge of the given kind. */
GS_API gs_status gs_find_runs(gs_stream* stream, const uint8_t* edges, int32_t edge, int64_t rows,
                              int64_t* starts, int64_t* ends, void* workspace);

/* counts[i], for i up to `rows`, is the number of peer edges among the rows before i. */
GS_API gs_status gs_count_peer_edges(gs_stream* stream, const uint8_t* edges, int64_t rows,
                                     int64_t* counts, void* workspace);

/* counts[i], for i up to `rows`, is the number of values before row i. Value j is at positions[j].
 */
GS_API gs_status gs_list_values(gs_stream* stream, const gs_column* host_column, int64_t rows,
                                int64_t* counts, int64_t* positions, void* workspace);

GS_API gs_status gs_search_bound(gs_stream* stream, const gs_search* host_search, void* workspace);

/* Writes the offsets that the picked strings have when they lie end to end. */
GS_API gs_status gs_measure_picks(gs_stream* stream, const gs_picks* host_picks, int64_t* offsets,
                                  void* workspace);

GS_API gs_status gs_list_winners(gs_stream* stream, const gs_winners* host_winners,
                                 void* workspace);

/* A column of strings must have the offsets of gs_measure_picks. */
GS_API gs_status gs_gather_picks(gs_stream* stream, const gs_picks* host_picks,
                                 const gs_column* host_to);

/* Writes the position of each left row's closest right row of the same key, or else `missing`. */
GS_API gs_status gs_find_closest(gs_stream* stream, const gs_closest* host_search);

GS_API gs_status gs_rank(gs_stream* stream, const gs_ranking* host_ranking, int64_t rows,
                         const gs_column* host_result);

GS_API gs_status gs_choose(gs_stream* stream, const gs_choice* host_choice);

/* The size of a wavelet matrix over `rows` rows, and that of the workspace to build one. */
GS_API int64_t gs_matrix_bytes(int64_t rows);
GS_API int64_t gs_matrix_workspace(int64_t rows);

/* Builds the wavelet matrix of the rows' ranks, where a row's rank is its place in `order`. */
GS_API gs_status gs_index_ranks(gs_stream* stream, const int32_t* order, int64_t rows, void* matrix,
                                void* workspace);

GS_API gs_status gs_pick_quantile(gs_stream* stream, const gs_quantile* host_quantile);

GS_API gs_status gs_link_values(gs_stream* stream, const gs_links* host_links);

/* Counts the rows of each frame whose previous row lies before it. `matrix` is scratch. */
GS_API gs_status gs_count_distinct(gs_stream* stream, const gs_bounds* host_bounds,
                                   const int64_t* previous, int64_t* counts, void* matrix,
                                   void* workspace);

/* Writes the bounds as positions. The upper is never before the lower. */
GS_API gs_status gs_write_bounds(gs_stream* stream, const gs_bounds* host_bounds, int64_t* lower,
                                 int64_t* upper);

GS_API gs_status gs_aggregate_workspace(const gs_aggregate* host_aggregate, int64_t* bytes);

GS_API gs_status gs_aggregate_frames(gs_stream* stream, const gs_aggregate* host_aggregate,
                                     void* workspace);

#endif
