package dev.flagstone.engine;

/** When a write applies. */
public enum Mode {
    /** Always. */
    SET,
    /** Only if the key is absent. */
    ADD,
    /** Only if the key is present. */
    REPLACE
}
