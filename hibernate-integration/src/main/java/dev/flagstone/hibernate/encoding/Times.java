package dev.flagstone.hibernate.encoding;

import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;

/** Dates and times in cached state. A date is kept by its fields, which spares the calendar's arithmetic. */
@SuppressWarnings("JavaUtilDate")
final class Times {
    private Times() {}

    /** Writes the value with its tag, or returns false if it is none of these. */
    static boolean write(Object value, StateWriter out) {
        if (value instanceof Instant moment) {
            out.tag(Tags.INSTANT).writeNumber(moment.getEpochSecond());
            out.writeCount(moment.getNano());
        } else if (value instanceof LocalDate date) {
            writeDate(date, out.tag(Tags.LOCAL_DATE));
        } else if (value instanceof LocalTime time) {
            writeTime(time, out.tag(Tags.LOCAL_TIME));
        } else if (value instanceof LocalDateTime time) {
            writeDateTime(time, out.tag(Tags.LOCAL_DATE_TIME));
        } else if (value instanceof OffsetTime time) {
            writeTime(time.toLocalTime(), out.tag(Tags.OFFSET_TIME));
            out.writeNumber(time.getOffset().getTotalSeconds());
        } else if (value instanceof OffsetDateTime time) {
            writeDateTime(time.toLocalDateTime(), out.tag(Tags.OFFSET_DATE_TIME));
            out.writeNumber(time.getOffset().getTotalSeconds());
        } else if (value instanceof ZonedDateTime time) {
            writeDateTime(time.toLocalDateTime(), out.tag(Tags.ZONED_DATE_TIME));
            out.writeNumber(time.getOffset().getTotalSeconds());
            out.write(time.getZone().getId());
        } else if (value instanceof Duration duration) {
            out.tag(Tags.DURATION).writeNumber(duration.getSeconds());
            out.writeCount(duration.getNano());
        } else if (value.getClass() == Timestamp.class) {
            out.tag(Tags.SQL_TIMESTAMP).writeNumber(((Timestamp) value).getTime());
            out.writeCount(((Timestamp) value).getNanos());
        } else if (value.getClass() == Date.class) {
            out.tag(Tags.DATE).writeNumber(((Date) value).getTime());
        } else if (value.getClass() == java.sql.Date.class) {
            out.tag(Tags.SQL_DATE).writeNumber(((Date) value).getTime());
        } else if (value.getClass() == Time.class) {
            out.tag(Tags.SQL_TIME).writeNumber(((Date) value).getTime());
        } else {
            return false;
        }
        return true;
    }

    static Object read(int tag, StateReader in) {
        return switch (tag) {
            case Tags.INSTANT -> Instant.ofEpochSecond(in.readNumber(), in.readUnsigned());
            case Tags.LOCAL_DATE -> readDate(in);
            case Tags.LOCAL_TIME -> readTime(in);
            case Tags.LOCAL_DATE_TIME -> readDateTime(in);
            case Tags.OFFSET_TIME -> OffsetTime.of(readTime(in), readOffset(in));
            case Tags.OFFSET_DATE_TIME -> OffsetDateTime.of(readDateTime(in), readOffset(in));
            case Tags.ZONED_DATE_TIME -> ZonedDateTime.ofInstant(readDateTime(in), readOffset(in), readZone(in));
            case Tags.DURATION -> Duration.ofSeconds(in.readNumber(), in.readUnsigned());
            case Tags.DATE -> new Date(in.readNumber());
            case Tags.SQL_DATE -> new java.sql.Date(in.readNumber());
            case Tags.SQL_TIME -> new Time(in.readNumber());
            case Tags.SQL_TIMESTAMP -> readTimestamp(in);
            default -> throw StateReader.corrupt();
        };
    }

    private static void writeDate(LocalDate date, StateWriter out) {
        out.writeNumber((long) date.getYear() << 9 | date.getMonthValue() << 5 | date.getDayOfMonth());
    }

    private static LocalDate readDate(StateReader in) {
        long bits = in.readNumber();
        return LocalDate.of((int) (bits >> 9), (int) bits >> 5 & 15, (int) bits & 31);
    }

    @SuppressWarnings("JavaLocalTimeGetNano")
    private static void writeTime(LocalTime time, StateWriter out) {
        out.writeCount((long) time.getNano() << 17 | time.getHour() << 12 | time.getMinute() << 6 | time.getSecond());
    }

    private static LocalTime readTime(StateReader in) {
        long bits = in.readUnsigned();
        return LocalTime.of((int) bits >> 12 & 31, (int) bits >> 6 & 63, (int) bits & 63, (int) (bits >> 17));
    }

    private static void writeDateTime(LocalDateTime time, StateWriter out) {
        writeDate(time.toLocalDate(), out);
        writeTime(time.toLocalTime(), out);
    }

    private static LocalDateTime readDateTime(StateReader in) {
        return LocalDateTime.of(readDate(in), readTime(in));
    }

    private static ZoneOffset readOffset(StateReader in) {
        int seconds = in.readInt();
        return seconds == 0 ? ZoneOffset.UTC : ZoneOffset.ofTotalSeconds(seconds);
    }

    private static ZoneId readZone(StateReader in) {
        if (in.readByte() != Tags.LATIN1) {
            throw StateReader.corrupt();
        }
        return ZoneId.of(in.readLatin1());
    }

    private static Timestamp readTimestamp(StateReader in) {
        Timestamp time = new Timestamp(in.readNumber());
        time.setNanos((int) in.readUnsigned());
        return time;
    }
}
