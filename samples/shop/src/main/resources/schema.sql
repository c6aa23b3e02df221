-- Each instance runs this, and all but the first find nothing to do.
create table if not exists product (id bigint primary key, name varchar(255), category varchar(255), price int not null)
  as values (1, 'Teapot', 'kitchen', 30), (2, 'Cup', 'kitchen', 5), (3, 'Lamp', 'study', 45);
