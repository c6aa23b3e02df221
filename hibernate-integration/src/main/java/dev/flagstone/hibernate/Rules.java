package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;

/** The rules that keep old and uncommitted rows out of the cache. Tests waive them one by one, to show each is needed. */
class Rules {
    /** A transaction reads what it has written from the database. */
    boolean mayHit(boolean wroteIt) {
        return !wroteIt;
    }

    /** After any write, a transaction may be reading what is not committed. */
    boolean mayFill(boolean wroteAnything) {
        return !wroteAnything;
    }

    /** Any line after a value deletes it. */
    boolean isIntact(Item record) {
        return Records.logSize(record) == 0;
    }

    /** A value is stamped with the version of its role, which was quiet then. So a line there deletes them all. */
    boolean outlivesRole(long stamp, long roleVersion) {
        return stamp == roleVersion;
    }

    /** An entry is not filled while it is being committed. This JVM knows its own marks, even if they were evicted. */
    boolean entryIsFree(Item entry, boolean markedHere) {
        return !markedHere && Records.openWriters(entry).isEmpty();
    }

    boolean roleIsQuiet(Item role, long snapshot) {
        return Records.isQuiet(role, snapshot);
    }

    /** An entry that is newer than the snapshot, as one just created is, has not changed if none of its role has. */
    boolean entryIsQuiet(Item entry, Item writes, long snapshot) {
        return entry.version() <= snapshot || Records.isQuiet(writes, snapshot);
    }

    /** A fill loses to any line that was appended since the entry was judged. */
    long versionToReplace(Item entry) {
        return entry.version();
    }

    /** A query result is stamped with the snapshot that it was read in, and holds while its tables are quiet in that. */
    boolean tableIsQuiet(Item table, long snapshot) {
        return Records.isQuiet(table, snapshot);
    }

    /** A writer marks before it commits, since it may not live to release. */
    boolean marks() {
        return true;
    }

    /** A writer releases after it has committed, which raises the versions and kills what a lost mark let in. */
    boolean releases() {
        return true;
    }

    /** A slow writer marks again, since readers take one whose mark stays for a whole lease for dead. */
    boolean renews() {
        return true;
    }

    /** The database may still finish a commit that threw. */
    long holdAfterDoubt(long lease) {
        return lease;
    }

    /** A server that may have lost its marks is not filled until their writers have renewed or released them. */
    long pauseAfterRestart(long lease) {
        return lease;
    }
}
