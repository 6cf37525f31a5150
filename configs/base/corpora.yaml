# The corpora of the shipped base, by file name. The wordings and groups are model-written.
fewnerd_a:
  credit: Few-NERD (Ding et al.), in StructShot's split, with added labels
  licence: CC BY-SA 4.0
  weight: 33
  partial: true
  names: &fewnerd_names
    person: [person, person, person name, people, human, name]
    organization: [organization, organization, organisation, institution, group, organization name]
    location: [location, location, place, geographic location, location name]
    product: [product, product, product name, artifact]
    event: [event, event, event name]
    creative work: [creative work, work of art, title, work]
    facility: [facility, building, place, venue]
    art_other: []
    location_other: []
    organization_other: []
    product_other: []
    art_broadcastprogram: [television show, tv series, broadcast program, show]
    art_film: [film, movie, movie title]
    art_music: [song, music, album, musical work]
    art_writtenart: [book, written work, novel, publication]
    building_airport: [airport, airfield]
    building_hospital: [hospital, clinic, medical center]
    building_hotel: [hotel, resort]
    building_restaurant: [restaurant, cafe]
    building_sportsfacility: [stadium, arena, sports facility]
    building_theater: [theater, theatre, concert hall]
    country: [country, country, nation]
    date: [date, date, date or year, time period]
    event_attack/battle/war/militaryconflict: [war, battle, military conflict, attack]
    event_disaster: [disaster, natural disaster, catastrophe]
    event_election: [election, vote]
    event_protest: [protest, uprising, movement]
    event_sportsevent: [sports event, tournament, competition, championship]
    location_GPE: [city, city or region, town, city or state, settlement]
    location_bodiesofwater: [body of water, river or lake, river]
    location_island: [island]
    location_mountain: [mountain, mountain range, peak]
    location_road/railway/highway/transit: [road, road or railway, highway, transit line, route]
    money: [money, amount of money, price]
    nationality: [nationality, nationality or group, ethnicity, demonym]
    number: [number, quantity, numeral]
    ordinal: [ordinal, rank, ordinal number]
    organization_company: [company, corporation, business, firm, brand]
    organization_education: [university, school, college, educational institution]
    organization_government/governmentagency: [government agency, government body, agency, authority]
    organization_media/newspaper: [newspaper, media, magazine, news outlet]
    organization_politicalparty: [political party, party]
    organization_sportsleague: [sports league, league]
    organization_sportsteam: [sports team, team, club]
    other_astronomything: [astronomical object, celestial body, star or planet]
    other_award: [award, prize, honour]
    other_biologything: [protein, protein or gene, enzyme, biological molecule]
    other_disease: [disease, disease, illness, medical condition, disorder, diagnosis]
    other_educationaldegree: [degree, academic degree, qualification]
    other_god: [god, deity, mythical figure]
    other_language: [language]
    other_law: [law, act, statute, treaty or law, legislation]
    other_livingthing: [species, animal or plant, living thing, organism]
    other_medical: [medical term, treatment, medicine, medical field]
    percent: [percent, percentage]
    person_actor: [actor, actress, cast member]
    person_artist/author: [artist, author, writer, musician, artist or author]
    person_athlete: [athlete, player, sportsperson]
    person_director: [director, film director, filmmaker]
    person_politician: [politician, political leader, statesman]
    person_soldier: [soldier, military officer, commander]
    product_airplane: [aircraft, airplane]
    product_car: [car, vehicle, car model]
    product_food: [food, dish, food or drink]
    product_ship: [ship, vessel, boat]
    product_software: [software, program, application, technology]
    product_weapon: [weapon, firearm]
  broader: &fewnerd_broader
    person: [person_actor, person_artist/author, person_athlete, person_director, person_politician, person_soldier]
    organization:
      [organization_company, organization_education, organization_government/governmentagency, organization_media/newspaper,
       organization_other, organization_politicalparty, organization_sportsteam]
    location:
      [country, location_GPE, location_bodiesofwater, location_island, location_mountain, location_other,
       location_road/railway/highway/transit, building_airport, building_sportsfacility]
    facility: [building_hospital, building_hotel, building_restaurant, building_theater]
    product: [product_airplane, product_car, product_other, product_ship, product_software, product_weapon]
    event: [event_attack/battle/war/militaryconflict, event_disaster, event_election, event_protest, event_sportsevent]
    creative work: [art_broadcastprogram, art_film, art_music, art_other, art_writtenart]

fewnerd_b:
  credit: Few-NERD (Ding et al.), in StructShot's split, with added labels
  licence: CC BY-SA 4.0
  weight: 15
  partial: true
  names: *fewnerd_names
  broader: *fewnerd_broader

multiconer2:
  credit: MultiCoNER 2, English (Fetahu et al.)
  licence: CC BY 4.0
  weight: 19
  names:
    person: [person, person, person name, people, name]
    organization: [organization, organization, organisation, group, institution]
    location: [location, location, place]
    product: [product, product, item]
    creative work: [creative work, work of art, title]
    ORG: []
    OtherLOC: []
    OtherPER: []
    OtherPROD: []
    ArtWork: []
    AerospaceManufacturer: []
    CarManufacturer: []
    PrivateCorp: []
    Station: []
    AnatomicalStructure: [body part, anatomy, anatomical structure, organ]
    Artist: [artist, performer, author, musician or actor]
    Athlete: [athlete, player, sportsperson]
    Cleric: [cleric, priest, religious leader]
    Clothing: [clothing, garment]
    Disease: [disease, disease, illness, medical condition, disorder]
    Facility: [facility, building, landmark]
    Food: [food, dish, ingredient]
    HumanSettlement: [city or country, settlement, town]
    Medication/Vaccine: [drug, medication, medicine, chemical]
    MusicalGRP: [band, music group, musical group]
    MusicalWork: [song, album, musical work]
    Politician: [politician, ruler, political leader]
    PublicCorp: [company, corporation, brand]
    Scientist: [scientist, researcher, scholar]
    Software: [software, program or game, application]
    SportsGRP: [sports team, team, club]
    SportsManager: [coach, sports manager]
    Vehicle: [vehicle, car or aircraft]
    VisualWork: [film, movie, film or show, television show]
    WrittenWork: [book, written work, publication, book or magazine]
  broader:
    person: [Artist, Athlete, Cleric, OtherPER, Politician, Scientist, SportsManager]
    organization: [AerospaceManufacturer, CarManufacturer, MusicalGRP, ORG, PrivateCorp, PublicCorp, SportsGRP]
    location: [Facility, HumanSettlement, OtherLOC, Station]
    product: [Clothing, OtherPROD, Software, Vehicle]
    creative work: [ArtWork, MusicalWork, VisualWork, WrittenWork]

snips:
  credit: SNIPS (Coucke et al.)
  licence: CC0
  weight: 5
  names:
    artist: [artist, musician, singer]
    best_rating: [best rating, maximum score]
    condition_description: [weather, weather condition]
    condition_temperature: [temperature]
    entity_name: [music title]
    geographic_poi: [park, nature reserve]
    location_name: [cinema name, theatre]
    movie_name: [movie, film, movie title]
    object_location_type: [cinema]
    object_name: [title, creative work, work title]
    object_select: [selection]
    object_type: [kind of work, media type]
    party_size_description: [guests]
    party_size_number: [number of people, party size]
    poi: [landmark, point of interest]
    rating_value: [rating, score]
    served_dish: [dish, food]
    service: [service, music service, app]
    sort: [sort order, ranking]
    timeRange: [time, date, date or time]
    track: [song, track]
    location: [location, place]
  broader:
    location: [city, country, geographic_poi, poi, state]

hwu64:
  credit: HWU64 (Liu et al.)
  licence: CC BY 4.0
  weight: 4
  names:
    artist_name: [artist, musician]
    business_name: [business, company, shop]
    color_type: [color, colour]
    currency_name: [currency]
    definition_word: [word to define, term]
    device_type: [device, appliance]
    event_name: [event, occasion]
    food_type: [food, dish]
    game_name: [game]
    house_place: [room]
    music_genre: [genre, music genre]
    news_topic: [topic, subject]
    place_name: [place, location, city]
    radio_name: [radio station]
    relation: [relative, relation]
    song_name: [song]
    timeofday: [time of day]
    transport_type: [transport, vehicle]
    weather_descriptor: [weather]

sgd:
  credit: Schema-Guided Dialogue (Rastogi et al.)
  licence: CC BY-SA 4.0
  weight: 5
  names:
    any date: [date, day]
    any time: [time, time of day]
    money: [price, money, amount, cost]
    any address: [address, street address]
    person: [person, name]
    place: [location, place, city]
    date: []
    time: []
    price: []
    address: []
    city: []
    location: []
    where_to: []
    car_name: [car, car model]
    dentist_name: [dentist]
    directed_by: [director]
    doctor_name: [doctor, physician]
    movie_name: [movie, film]
    phone_number: [phone number, telephone]
    song_name: [song]
  broader:
    any date:
      [appointment_date, check_in_date, check_out_date, date, departure_date, dropoff_date, event_date, leaving_date,
       pickup_date, return_date, show_date, visit_date]
    any time:
      [appointment_time, available_end_time, available_start_time, departure_time, event_time, inbound_arrival_time,
       inbound_departure_time, leaving_time, outbound_arrival_time, outbound_departure_time, pickup_time, show_time, time]
    money: [amount, balance, fare, price, price_per_night, rent, ride_fare, total_price]
    any address: [address, address_of_location, street_address, venue_address]
    person: [artist, dentist_name, directed_by, doctor_name, recipient_account_name]
    place:
      [area, city, city_of_event, destination, destination_city, from_location, location, origin, origin_city, pickup_city,
       to_location, where_to]

bionlp13cg:
  credit: BioNLP 2013 Cancer Genetics (Pyysalo et al., NaCTeM), as converted by Crichton et al.
  licence: CC BY 4.0; the annotations have a Creative Commons licence of their own
  weight: 8
  names:
    Cancer: [cancer, tumor, cancer type]
    Cell: [cell, cell type, cell line]
    Gene_or_gene_product: [gene, protein, gene or protein]
    Immaterial_anatomical_entity: [body cavity]
    Multi-tissue_structure: [anatomical structure]
    Organism: [organism, species]
    Organism_subdivision: [body part]
    Organism_substance: [body fluid, body substance]
    Pathological_formation: [lesion, wound]
    Simple_chemical: [chemical, chemical, drug, compound, chemical compound]
  broader:
    anatomy:
      [Anatomical_system, Developing_anatomical_structure, Immaterial_anatomical_entity, Multi-tissue_structure, Organ,
       Organism_subdivision, Tissue]

craft:
  credit: CRAFT (Bada et al.), as converted by Crichton et al.
  licence: CC BY 4.0
  weight: 4
  names:
    CHEBI: [chemical, molecule, substance]
    CL: [cell type, cell]
    GGP: [gene, gene or protein, protein]
    GO: [cellular component, cell part]
    SO: [sequence feature, genetic term]
    Taxon: [species, organism, taxon]

btc:
  credit: Broad Twitter Corpus (Derczynski et al.)
  licence: CC BY 4.0
  weight: 6
  names:
    LOC: [location, place]
    ORG: [organization, organisation, company or group]
    PER: [person, name]
