package io.gpuscan.spark.internal.report;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A report, and its forms for a terminal and for a notebook.
 *
 * @param summary the paragraphs that open it
 */
record Report(List<String> summary, List<Section> sections) {
  private static final int WIDTH = 100;
  private static final int LABEL_WIDTH = 15;
  private static final String ROW =
      "<tr><th style=\"text-align:left;vertical-align:top;white-space:nowrap\">%s</th>"
          + "<td style=\"text-align:left\">%s</td></tr>\n";

  /** A name of the user's could otherwise start a line, or send a command to the terminal. */
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  /** What is known of one window or one join. */
  record Section(String title, List<Line> lines) {}

  record Line(String label, String text) {}

  static String oneLine(String text) {
    return CONTROLS.matcher(text).replaceAll(" ");
  }

  String text() {
    List<String> lines = new ArrayList<>();
    summary.forEach(paragraph -> lines.add(wrapped("", paragraph)));
    for (Section section : sections) {
      lines.add("\n" + oneLine(section.title));
      for (Line line : section.lines) {
        lines.add(wrapped(("  %-" + LABEL_WIDTH + "s").formatted(line.label), line.text));
      }
    }
    return String.join("\n", lines);
  }

  /** Breaks the text between words, and indents each further line as far as the margin. */
  private static String wrapped(String margin, String text) {
    List<String> lines = new ArrayList<>();
    String line = "";
    for (String word : oneLine(text).split(" ")) {
      if (!line.isEmpty() && margin.length() + line.length() + 1 + word.length() > WIDTH) {
        lines.add(line);
        line = "";
      }
      line = line.isEmpty() ? word : line + " " + word;
    }
    lines.add(line);
    return margin + String.join("\n" + " ".repeat(margin.length()), lines);
  }

  /** The classes keep Jupyter from taking what lies between two dollar signs for a formula. */
  String html() {
    StringBuilder html = new StringBuilder("<div class=\"tex2jax_ignore mathjax_ignore\">\n");
    summary.forEach(paragraph -> html.append("<p>%s</p>\n".formatted(escaped(paragraph))));
    for (Section section : sections) {
      html.append("<p><b>%s</b></p>\n<table>\n".formatted(escaped(section.title)));
      for (Line line : section.lines) {
        html.append(ROW.formatted(line.label, escaped(line.text)));
      }
      html.append("</table>\n");
    }
    return html.append("</div>").toString();
  }

  private static String escaped(String text) {
    return oneLine(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
