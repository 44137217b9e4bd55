// The layouts of the structs of gpuscan/parquet.h. One source file of each library includes this.
#pragma once

#include "gpuscan/parquet.h"
#include "runtime/layout.cuh"

GS_LAYOUT(gs_page, GS_FIELD(chunk), GS_FIELD(kind), GS_FIELD(values), GS_FIELD(first_place),
          GS_FIELD(snappy), GS_FIELD(snappy_bytes), GS_FIELD(body), GS_FIELD(body_bytes),
          GS_FIELD(levels), GS_FIELD(level_bytes))

GS_LAYOUT(gs_chunk, GS_FIELD(form), GS_FIELD(width), GS_FIELD(optional), GS_FIELD(lowest),
          GS_FIELD(highest), GS_FIELD(first_entry), GS_FIELD(entries), GS_FIELD(first_place),
          GS_FIELD(to))

GS_LAYOUT(gs_decoding, GS_FIELD(bytes), GS_FIELD(pages), GS_FIELD(page_count), GS_FIELD(chunks),
          GS_FIELD(chunk_count), GS_FIELD(places), GS_FIELD(scratch), GS_FIELD(rows),
          GS_FIELD(findings))
