package dev.flagstone.samples.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Product {
    @Id
    private Long id = 0L;

    private String name = "";
    private String category = "";
    private int price;

    protected Product() {}

    void setPrice(int price) {
        this.price = price;
    }

    Offer toOffer() {
        return new Offer(id, name, category, price);
    }
}
