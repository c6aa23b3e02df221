package dev.flagstone.benchmarks.hibernate;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.Table;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** An element of a product's collection. */
@Entity
@Table(indexes = @Index(columnList = "product"))
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = Review.REGION)
class Review {
    static final String REGION = "reviews";

    @Id
    long id;

    int stars;
    String text = "It arrived on time, and does what it says.";

    /** A method, since Hibernate may hand out a proxy. */
    int stars() {
        return stars;
    }
}
