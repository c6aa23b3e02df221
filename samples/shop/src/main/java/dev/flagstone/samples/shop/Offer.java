package dev.flagstone.samples.shop;

/** What the caches hold and the pages show. It need not be {@code Serializable}. */
public record Offer(long id, String name, String category, int price) {}
