// The layouts of the structs of gpuscan/pack.h, which Java checks its own against.
#include "gpuscan/pack.h"
#include "runtime/layout.cuh"

GS_LAYOUT(gs_grouping, GS_FIELD(rows), GS_FIELD(buckets), GS_FIELD(bucket_of), GS_FIELD(order),
          GS_FIELD(starts))

GS_LAYOUT(gs_cut_key, GS_FIELD(column), GS_FIELD(bounds), GS_FIELD(descending),
          GS_FIELD(nulls_first))

GS_LAYOUT(gs_cut, GS_FIELD(bound), GS_FIELD(depth), GS_FIELD(origin))

GS_LAYOUT(gs_term, GS_FIELD(addend), GS_FIELD(argument_count), GS_FIELD(arguments))

GS_LAYOUT(gs_narrowed, GS_FIELD(places), GS_FIELD(base), GS_FIELD(width))

GS_LAYOUT(gs_packed_column, GS_FIELD(column), GS_FIELD(null_places), GS_FIELD(numbers),
          GS_FIELD(high_words))

GS_LAYOUT(gs_packed_text, GS_FIELD(column), GS_FIELD(places), GS_FIELD(prefix_bytes))
