/* Decodes the pages of flat Parquet columns. All pointers are device pointers unless said
 * otherwise, and each struct has a GS_LAYOUT in parquet/layouts.h.
 *
 * The descriptions of pages and chunks are trusted to lie within their arrays. The bytes of a page
 * are not trusted at all: whatever is wrong with them is reported in the findings. */
#ifndef GPUSCAN_PARQUET_H_
#define GPUSCAN_PARQUET_H_

#include "gpuscan/window.h"

typedef enum { GS_DICTIONARY, GS_PLAIN, GS_INDICES, GS_RUNS_OF_BOOLEANS } gs_page_kind;

/* How a stored value becomes that of a column. */
typedef enum {
  GS_BOOLEAN,
  GS_SIGNED, /* little-endian; the bits of a float too */
  GS_UNSIGNED,
  GS_MILLISECONDS, /* to microseconds */
  GS_INT96,        /* to microseconds */
  GS_DECIMAL,      /* big-endian */
  GS_STRING
} gs_value_form;

/* A page, by offsets in the bytes of a gs_decoding. */
typedef struct {
  int64_t chunk;
  int64_t kind;
  /* Its rows, or the entries of a dictionary. */
  int64_t values;
  /* The first of its `values` places. */
  int64_t first_place;
  /* The Snappy stream that gives its body, or negative if the body is already there. */
  int64_t snappy;
  int64_t snappy_bytes;
  int64_t body;
  int64_t body_bytes;
  /* The definition levels of a version 2 page, or negative if they are in the body. */
  int64_t levels;
  int64_t level_bytes;
} gs_page;

/* The pages of one column, and where some of their rows are to go. */
typedef struct {
  int64_t form;
  /* The bytes of each stored value, or 0 if each has a length before it. */
  int64_t width;
  int64_t optional;
  /* A number outside these is refused. The low word comes first. */
  int64_t lowest[2];
  int64_t highest[2];
  /* The places of the dictionary. */
  int64_t first_entry;
  int64_t entries;
  /* The place of the first row to decode. */
  int64_t first_place;
  gs_column to;
} gs_chunk;

typedef struct {
  /* Fewer than 2^31. */
  uint8_t* bytes;
  const gs_page* pages;
  int64_t page_count;
  const gs_chunk* chunks;
  int64_t chunk_count;
  /* For each value of each page, where it lies. `scratch` is as long. */
  uint32_t* places;
  uint32_t* scratch;
  /* How many rows to decode. */
  int64_t rows;
  /* These start as zero. The first is set if anything is refused. Then come two for each chunk:
   * whether it has NULLs, and the length of its strings. */
  int64_t* findings;
} gs_decoding;

/* Decompresses each page, and finds its places. The rest may follow only if nothing was refused. */
GS_API gs_status gs_locate_values(gs_stream* stream, const gs_decoding* host_decoding);

/* Writes each column's numbers or offsets, and its bitmap if it is optional. `host_chunks` is a
 * copy of the chunks. The workspace has gs_decoding_workspace bytes. */
GS_API gs_status gs_decode_values(gs_stream* stream, const gs_decoding* host_decoding,
                                  const gs_chunk* host_chunks, void* workspace);
GS_API int64_t gs_decoding_workspace(int64_t rows);

/* Writes the strings of one column, which has its offsets. */
GS_API gs_status gs_decode_text(gs_stream* stream, const gs_decoding* host_decoding,
                                const gs_chunk* host_chunk);

#endif
