package dev.flagstone.benchmarks.hibernate;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** An entity of ordinary size. */
@Entity
@Table(indexes = @Index(columnList = "category"))
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = Product.REGION)
class Product {
    static final String REGION = "products";
    static final String REVIEWS_REGION = "product-reviews";

    @Id
    long id;

    String name = "";
    String description = "A description of about the length that a shop would show in a list of its products.";
    int category;
    BigDecimal price = new BigDecimal("19.99");
    long stock;
    Instant created = Instant.parse("2026-01-01T00:00:00Z");

    @OneToMany
    @JoinColumn(name = "product")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = REVIEWS_REGION)
    List<Review> reviews = new ArrayList<>();
}
