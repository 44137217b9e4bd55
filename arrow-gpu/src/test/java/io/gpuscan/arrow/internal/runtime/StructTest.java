package io.gpuscan.arrow.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StructTest {
  private record Span(long from, long to) {}

  private record Call(boolean upper, Span span, List<Span> spans, long[] state) {}

  private static final Struct<Span> SPAN = span().checkedAgainst("16 from:0:8 to:8:8");

  private static final Struct<Call> CALL =
      Struct.<Call>named("gs_call")
          .flag("upper", Call::upper)
          .struct("span", SPAN, Call::span)
          .structs("spans", SPAN, 2, Call::spans)
          .words("state", 2, Call::state)
          .checkedAgainst("72 upper:0:8 span:8:16 spans:24:32 state:56:16");

  @Test
  void eachFieldLiesAtItsOffsetAndWhatIsAbsentIsZero() {
    Call full =
        new Call(true, new Span(2, 3), List.of(new Span(4, 5), new Span(6, 7)), new long[] {8, 9});
    Call sparse = new Call(false, null, List.of(new Span(4, 5)), new long[] {8, 9});

    assertThat(CALL.of(full)).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9);
    assertThat(CALL.ofAll(List.of(sparse, full)))
        .containsExactly(0, 0, 0, 4, 5, 0, 0, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  }

  @ParameterizedTest
  @CsvSource({
    "16 to:0:8 from:8:8, from:0:8 where the library has to:0:8",
    "16 from:0:8 end:8:8, to:8:8 where the library has end:8:8",
    "16 from:0:4 to:8:8, from:0:8 where the library has from:0:4",
    "24 from:0:8 to:16:8, to:8:8 where the library has to:16:8",
    "24 from:0:8 to:8:8 slot:16:8, no more fields where the library has slot:16:8",
    "8 from:0:8, to:8:8 where the library has no more fields",
    "24 from:0:8 to:8:8, 16 bytes where the library has 24"
  })
  void anotherLayoutIsRefused(String layout, String difference) {
    assertThatThrownBy(() -> span().checkedAgainst(layout))
        .hasMessageContaining("in gs_span, Java has " + difference);
  }

  @Test
  void anArrayCannotRunIntoTheNextField() {
    Span span = new Span(0, 0);
    assertThatThrownBy(() -> CALL.of(new Call(true, span, List.of(span, span, span), new long[2])))
        .hasMessage("gs_call.spans holds 2 elements, not 3.");
    assertThatThrownBy(() -> CALL.of(new Call(true, span, List.of(), new long[1])))
        .hasMessage("gs_call.state holds 2 elements, not 1.");
  }

  private static Struct.Builder<Span> span() {
    return Struct.<Span>named("gs_span").word("from", Span::from).word("to", Span::to);
  }
}
