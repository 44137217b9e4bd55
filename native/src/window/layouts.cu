// The layouts of the structs of gpuscan/window.h, which Java checks its own against.
#include "gpuscan/window.h"
#include "runtime/layout.cuh"

GS_LAYOUT(gs_column, GS_FIELD(type), GS_FIELD(data), GS_FIELD(validity), GS_FIELD(offsets))

GS_LAYOUT(gs_run, GS_FIELD(first_row), GS_FIELD(rows), GS_FIELD(nulls), GS_FIELD(values),
          GS_FIELD(width), GS_FIELD(base), GS_FIELD(word), GS_FIELD(text), GS_FIELD(prefix_bytes),
          GS_FIELD(first_byte))

GS_LAYOUT(gs_key_field, GS_FIELD(column), GS_FIELD(part), GS_FIELD(flip), GS_FIELD(base),
          GS_FIELD(shift))

GS_LAYOUT(gs_watch, GS_FIELD(from), GS_FIELD(to), GS_FIELD(slot))

GS_LAYOUT(gs_side, GS_FIELD(positions), GS_FIELD(offset))

GS_LAYOUT(gs_bounds, GS_FIELD(key_starts), GS_FIELD(key_ends), GS_FIELD(lower), GS_FIELD(upper),
          GS_FIELD(rows))

GS_LAYOUT(gs_search, GS_FIELD(order), GS_FIELD(values), GS_FIELD(offset), GS_FIELD(checked),
          GS_FIELD(descending), GS_FIELD(nulls_first), GS_FIELD(upper), GS_FIELD(key_starts),
          GS_FIELD(key_ends), GS_FIELD(caps), GS_FIELD(positions), GS_FIELD(rows), GS_FIELD(watch))

GS_LAYOUT(gs_ranking, GS_FIELD(kind), GS_FIELD(parameter), GS_FIELD(key_starts), GS_FIELD(key_ends),
          GS_FIELD(peer_starts), GS_FIELD(peer_ends), GS_FIELD(peer_edge_counts),
          GS_FIELD(rows_before), GS_FIELD(key_rows), GS_FIELD(ties_from), GS_FIELD(ties_to),
          GS_FIELD(groups_before), GS_FIELD(watch))

GS_LAYOUT(gs_choice, GS_FIELD(bounds), GS_FIELD(n), GS_FIELD(from_end), GS_FIELD(value_counts),
          GS_FIELD(value_positions), GS_FIELD(offsets), GS_FIELD(missing), GS_FIELD(unknown),
          GS_FIELD(chosen))

GS_LAYOUT(gs_picks, GS_FIELD(source), GS_FIELD(positions), GS_FIELD(fallback), GS_FIELD(missing),
          GS_FIELD(from), GS_FIELD(rows))

GS_LAYOUT(gs_winners, GS_FIELD(edges), GS_FIELD(order), GS_FIELD(rows), GS_FIELD(limit),
          GS_FIELD(dense), GS_FIELD(flags), GS_FIELD(positions), GS_FIELD(kept_edges),
          GS_FIELD(count))

GS_LAYOUT(gs_quantile, GS_FIELD(bounds), GS_FIELD(values), GS_FIELD(order), GS_FIELD(value_counts),
          GS_FIELD(matrix), GS_FIELD(fraction), GS_FIELD(rounding), GS_FIELD(descending),
          GS_FIELD(counts), GS_FIELD(picked))

GS_LAYOUT(gs_links, GS_FIELD(values), GS_FIELD(order), GS_FIELD(edges), GS_FIELD(rows),
          GS_FIELD(nans_differ), GS_FIELD(previous), GS_FIELD(next))

GS_LAYOUT(gs_aggregate, GS_FIELD(monoid), GS_FIELD(parameters), GS_FIELD(fold),
          GS_FIELD(null_on_overflow), GS_FIELD(result_count), GS_FIELD(counted_from),
          GS_FIELD(counted_to), GS_FIELD(bounds), GS_FIELD(arguments), GS_FIELD(results),
          GS_FIELD(state), GS_FIELD(watch), GS_FIELD(argument_count))

GS_LAYOUT(gs_closest, GS_FIELD(left), GS_FIELD(right), GS_FIELD(keys), GS_FIELD(left_rows),
          GS_FIELD(right_rows), GS_FIELD(forward), GS_FIELD(exact), GS_FIELD(missing),
          GS_FIELD(positions))
