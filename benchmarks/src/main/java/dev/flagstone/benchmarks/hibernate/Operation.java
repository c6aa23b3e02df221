package dev.flagstone.benchmarks.hibernate;

import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;
import org.hibernate.Session;

/** What is done in one session. Each checks what it reads. */
enum Operation {
    FIND {
        @Override
        void run(Session session, long id, RandomGenerator random) {
            check(session.find(Product.class, id).category == Shop.categoryOf(id));
        }
    },
    COLLECTION {
        @Override
        void run(Session session, long id, RandomGenerator random) {
            int stars = 0;
            for (Review review : session.find(Product.class, id).reviews) {
                stars += review.stars();
            }
            check(stars == Shop.REVIEWS * Shop.starsOf(id));
        }
    },
    QUERY {
        @Override
        void run(Session session, long id, RandomGenerator random) {
            List<Product> found = session.createSelectionQuery("from Product where category = :category", Product.class)
                    .setParameter("category", Shop.categoryOf(id))
                    .setCacheable(true)
                    .getResultList();
            check(found.size() == Shop.CATEGORY_SIZE && found.get(0).category == Shop.categoryOf(id));
        }
    },
    /** It is last, since its writes leave holes in the caches. */
    MIX {
        @Override
        void run(Session session, long id, RandomGenerator random) {
            int percentile = random.nextInt(100);
            if (percentile < 5) {
                session.beginTransaction();
                session.find(Product.class, id).stock = random.nextLong();
                session.getTransaction().commit();
            } else {
                (percentile < 15 ? QUERY : percentile < 30 ? COLLECTION : FIND).run(session, id, random);
            }
        }
    };

    static final String MIX_IN_WORDS = "70% find, 15% collection, 10% query, and 5% transactions that update a product";

    abstract void run(Session session, long id, RandomGenerator random);

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("Hibernate returned a wrong value");
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
