package dev.flagstone.engine.slab;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** One shard's pages, cut into chunks. A page goes back to the purse as soon as its last chunk is freed. */
final class Slabs {
    /** Points all that led to a chunk at its copy, or throws and leaves all as it was. */
    interface Mover {
        void moved(long from, long to);
    }

    /** How many pages compaction compares to find an emptier one. */
    private static final int CANDIDATES = 8;

    private static final int NEXT_FREE = 0;

    private final SizeClasses classes;
    private final Purse purse;
    private final Deadlines deadlines;
    private final SizeClass[] byClass;
    private @Nullable Page newest;
    private boolean sparse;

    /** The pages of one class that have room. */
    private static final class SizeClass {
        final int size;
        final int perPage;
        long pages;
        long freeChunks;

        /** How many of the used chunks begin no item. */
        long parts;

        @Nullable
        Page first;

        SizeClass(int size, int perPage) {
            this.size = size;
            this.perPage = perPage;
        }
    }

    Slabs(SizeClasses classes, Purse purse, Deadlines deadlines) {
        this.classes = classes;
        this.purse = purse;
        this.deadlines = deadlines;
        this.byClass = new SizeClass[classes.count()];
        for (int i = 0; i < byClass.length; i++) {
            byClass[i] = new SizeClass(classes.size(i), classes.chunksPerPage(i));
        }
    }

    long freeChunks(int bytes) {
        return byClass[classes.classFor(bytes)].freeChunks;
    }

    int chunkSize(int bytes) {
        return classes.size(classes.classFor(bytes));
    }

    int chunkSize(Page page) {
        return classes.size(page.sizeClass);
    }

    /** Returns a chunk of at least so many bytes. If there is no free one, the purse must have afforded a page. */
    long allocate(int bytes) {
        int index = classes.classFor(bytes);
        SizeClass sizeClass = byClass[index];
        Page page = sizeClass.first;
        if (page == null) {
            page = addPage(index);
        }
        int offset = page.firstFree;
        if (offset >= 0) {
            page.firstFree = OffHeap.getInt(page.address + offset, NEXT_FREE);
        } else {
            offset = page.carved;
            page.carved += sizeClass.size;
        }
        sizeClass.freeChunks--;
        if (++page.usedChunks == sizeClass.perPage) {
            unlink(sizeClass, page);
        }
        return page.address + offset;
    }

    private Page addPage(int index) {
        SizeClass sizeClass = byClass[index];
        Page page = purse.spendPage();
        page.sizeClass = index;
        page.usedChunks = 0;
        page.carved = 0;
        page.firstFree = -1;
        page.older = newest;
        page.newer = null;
        if (newest != null) {
            newest.newer = page;
        }
        newest = page;
        sizeClass.pages++;
        sizeClass.freeChunks += sizeClass.perPage;
        link(sizeClass, page);
        return page;
    }

    long allocatePart(int bytes) {
        byClass[classes.classFor(bytes)].parts++;
        return allocate(bytes);
    }

    /** Frees a chunk, and returns its size. */
    int free(long chunk) {
        Page page = OffHeap.page(chunk);
        SizeClass sizeClass = byClass[page.sizeClass];
        if (Header.kind(Header.state(chunk)) == Header.PART) {
            sizeClass.parts--;
        }
        vacate(sizeClass, page, chunk);
        if (page.usedChunks == sizeClass.perPage - 1) {
            link(sizeClass, page);
        }
        if (page.usedChunks == 0) {
            unlink(sizeClass, page);
            release(sizeClass, page);
        } else if (sizeClass.freeChunks >= sizeClass.perPage) {
            sparse = true;
        }
        return sizeClass.size;
    }

    private static void vacate(SizeClass sizeClass, Page page, long chunk) {
        Header.markFree(chunk);
        OffHeap.putInt(chunk, NEXT_FREE, page.firstFree);
        page.firstFree = (int) (chunk - page.address);
        page.usedChunks--;
        sizeClass.freeChunks++;
    }

    /** Returns the bytes of all chunks in use. */
    long usedBytes() {
        long bytes = 0;
        for (SizeClass sizeClass : byClass) {
            bytes += (sizeClass.pages * sizeClass.perPage - sizeClass.freeChunks) * sizeClass.size;
        }
        return bytes;
    }

    /** Returns the page from which {@link Page#newer} leads to all the others. */
    @Nullable
    Page oldestPage() {
        Page page = newest;
        while (page != null && page.older != null) {
            page = page.older;
        }
        return page;
    }

    /** Frees every chunk, a page at a time and without looking at any. */
    void freeAll() {
        for (Page page = newest; page != null; page = newest) {
            SizeClass sizeClass = byClass[page.sizeClass];
            sizeClass.freeChunks += page.usedChunks;
            sizeClass.parts = 0;
            sizeClass.first = null;
            release(sizeClass, page);
        }
    }

    SlabMemory.ClassUsage usage(int index) {
        SizeClass sizeClass = byClass[index];
        long used = sizeClass.pages * sizeClass.perPage - sizeClass.freeChunks;
        return new SlabMemory.ClassUsage(
                sizeClass.size, sizeClass.perPage, sizeClass.pages, used, used - sizeClass.parts);
    }

    /** Returns whether some class may have a page's worth of free chunks. */
    boolean isSparse() {
        return sparse;
    }

    /** Empties pages until no class has a page's worth of free chunks. That is one move for each free, at most. */
    void compact(Mover mover) {
        for (SizeClass sizeClass : byClass) {
            while (sizeClass.freeChunks >= sizeClass.perPage) {
                evacuate(sizeClass, emptiest(sizeClass), mover);
            }
        }
        sparse = false;
    }

    private static Page emptiest(SizeClass sizeClass) {
        Page emptiest = requireNonNull(sizeClass.first);
        Page page = emptiest.next;
        for (int i = 1; i < CANDIDATES && page != null; i++, page = page.next) {
            if (page.usedChunks < emptiest.usedChunks) {
                emptiest = page;
            }
        }
        return emptiest;
    }

    private void evacuate(SizeClass sizeClass, Page page, Mover mover) {
        unlink(sizeClass, page);
        for (long from = page.address; from < page.address + page.carved; from += sizeClass.size) {
            if (!Header.isFree(Header.state(from))) {
                long to = allocate(sizeClass.size);
                OffHeap.copy(from, to, sizeClass.size);
                try {
                    mover.moved(from, to);
                } catch (OutOfMemoryError e) {
                    // Unmarked first, since the copy of a part was never counted as one.
                    Header.markFree(to);
                    free(to);
                    link(sizeClass, page);
                    throw e;
                }
                vacate(sizeClass, page, from);
            }
        }
        release(sizeClass, page);
    }

    private void release(SizeClass sizeClass, Page page) {
        if (page.older != null) {
            page.older.newer = page.newer;
        }
        if (page.newer != null) {
            page.newer.older = page.older;
        } else {
            newest = page.older;
        }
        sizeClass.pages--;
        sizeClass.freeChunks -= sizeClass.perPage;
        page.references = null;
        page.carved = 0;
        deadlines.set(page, Clock.NEVER);
        purse.refund(page);
    }

    private static void link(SizeClass sizeClass, Page page) {
        page.previous = null;
        page.next = sizeClass.first;
        if (sizeClass.first != null) {
            sizeClass.first.previous = page;
        }
        sizeClass.first = page;
    }

    private static void unlink(SizeClass sizeClass, Page page) {
        if (page.previous != null) {
            page.previous.next = page.next;
        } else {
            sizeClass.first = page.next;
        }
        if (page.next != null) {
            page.next.previous = page.previous;
        }
    }
}
