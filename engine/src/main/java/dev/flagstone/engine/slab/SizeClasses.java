package dev.flagstone.engine.slab;

import java.util.stream.IntStream;

/**
 * The sizes that pages are cut into. Up to {@link #LARGEST_FITTED} they rise by a growth factor, each stretched until
 * its chunks fill a page. Above it they double, and an item that needs them is a {@link Chain} that fills them whole.
 */
final class SizeClasses {
    static final int ALIGNMENT = 8;
    static final int SMALLEST = 32;
    static final int LARGEST_FITTED = 2048;

    private final int[] sizes;
    private final byte[] classByAlignedSize = new byte[Page.SIZE / ALIGNMENT + 1];

    SizeClasses(int smallest, double growthFactor) {
        IntStream.Builder builder = IntStream.builder();
        for (int size = fitted(Math.max(SMALLEST, smallest + ALIGNMENT - 1));
                size <= Page.SIZE;
                size = after(size, growthFactor)) {
            builder.add(size);
        }
        sizes = builder.build().toArray();
        for (int units = 0, sizeClass = 0; units < classByAlignedSize.length; units++) {
            if (units * ALIGNMENT > sizes[sizeClass]) {
                sizeClass++;
            }
            classByAlignedSize[units] = (byte) sizeClass;
        }
    }

    private static int after(int size, double growthFactor) {
        if (size >= LARGEST_FITTED) {
            return size * 2;
        }
        return fitted(Math.max(size + ALIGNMENT, size * growthFactor));
    }

    private static int fitted(double size) {
        int aligned = (int) Math.min(LARGEST_FITTED, size) & -ALIGNMENT;
        return (Page.SIZE / (Page.SIZE / aligned)) & -ALIGNMENT;
    }

    int count() {
        return sizes.length;
    }

    /** Returns the smallest class whose chunks hold so many bytes. */
    int classFor(int bytes) {
        return Byte.toUnsignedInt(classByAlignedSize[(bytes + ALIGNMENT - 1) / ALIGNMENT]);
    }

    int size(int sizeClass) {
        return sizes[sizeClass];
    }

    int chunksPerPage(int sizeClass) {
        return Page.SIZE / sizes[sizeClass];
    }
}
