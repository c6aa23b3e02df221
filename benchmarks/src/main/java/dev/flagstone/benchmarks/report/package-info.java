/** Statistics and Markdown for the reports. */
@NullMarked
package dev.flagstone.benchmarks.report;

import org.jspecify.annotations.NullMarked;
