package dev.flagstone.server;

/** One connection's protocol: it reads requests from the {@link Input}, and answers into the worker's output. */
interface Codec {
    /** What a call of {@link #serve} came to. */
    enum Step {
        /** It served a request, or a part of a long one. */
        SERVED,
        /** The next request has not arrived whole. */
        STARVED,
        /** The next request has to wait. */
        POSTPONED,
        /** The client said goodbye. */
        QUIT,
        /** The stream makes no sense from here on. */
        BROKEN
    }

    /** Does a bounded amount of work, and writes no more once the output is congested. */
    Step serve(Input in);

    /** Writes the last words to a client whose request there is no memory to hold. */
    void outOfMemory();
}
